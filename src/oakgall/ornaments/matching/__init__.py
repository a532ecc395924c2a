"""From a picture to a verdict.

Find its like: `picture`, `describe`, `projection`, `cells`, `neighbours`, `vote`, `shortlist`.
Lay a pair on one another: `warp`, `register`, `align`.
`measure` the pair: `cuts`, `crossing`, `likeness`, `pieces`. Then reach a `verdict`, and draw an `overlay`.
`verify` takes one candidate through the last three steps.
"""
