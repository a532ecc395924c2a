"""From a picture to a verdict: describe it, shortlist its like, register each pair, measure the cuts."""
