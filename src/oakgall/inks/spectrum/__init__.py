"""Tell inks apart by how their optical density changes from band to band.

`tiles` measures strokes against the support beside them, `shapes` takes the amount of ink out of
those measurements, `difference` weighs two sets of them, and `verdict` says what may be concluded.
"""
