from collections import defaultdict

import numpy as np
import pytest

from oakgall.errors import UsageError
from oakgall.specimens.printed.trade import make_trade


@pytest.mark.slow
def test_a_trade_holds_what_misleads_and_the_truth_about_it():
    trade = make_trade(np.random.default_rng(1), printers=3, blocks_each=3)
    signers = {specimen.book.printer for specimen in trade} - {""}
    assert (len(signers), sum(bool(specimen.book.printer) for specimen in trade)) == (3, 18)
    assert len({specimen.printers[0] for specimen in trade} - signers) == 2
    assert all(specimen.book.printer in ("", specimen.printers[0]) for specimen in trade)
    assert all(specimen.book.date in ("", str(specimen.year)) for specimen in trade)
    assert any(len(specimen.printers) == 2 for specimen in trade)

    pieces, cuttings = defaultdict(set), defaultdict(set)
    pulls = [pull for specimen in trade for pull in specimen.pulls]
    for pull in pulls:
        pieces[pull.pattern].add(pull.block.name)
        cuttings[pull.block.design.name].add(pull.pattern)
    assert max(map(len, pieces.values())) > 1  # casts
    assert max(map(len, cuttings.values())) > 1  # copies
    assert any(pull.block.mended for pull in pulls)
    assert any(pull.work.creases for pull in pulls)


def test_a_trade_needs_rivals():
    with pytest.raises(UsageError, match="three printers"):
        make_trade(np.random.default_rng(0), printers=1)
