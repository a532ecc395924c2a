"""Tell inks apart by how their optical density changes from band to band.

`tiles` measures strokes against the support beside them, `densities` takes the amount of ink out of those
measurements and weighs two sets of them, and `verdict` says what may be concluded. `fading` sees what
 infrared leaves of one ink.
"""
