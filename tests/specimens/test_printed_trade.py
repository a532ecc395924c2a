from collections import defaultdict

import numpy as np
import pytest

from oakgall.errors import UsageError
from oakgall.specimens.printed.trade import make_trade


def test_a_trade_holds_what_misleads_and_the_truth_about_it():
    trade = make_trade(np.random.default_rng(1), printers=3, blocks_each=3)
    signers = {one.book.printer for one in trade} - {""}
    assert (len(signers), sum(bool(one.book.printer) for one in trade)) == (3, 18)
    assert len({one.printers[0] for one in trade} - signers) == 2
    assert all(one.book.printer in ("", one.printers[0]) for one in trade)
    assert all(one.book.date in ("", str(one.year)) for one in trade)
    assert any(len(one.printers) == 2 for one in trade)

    pieces, cuttings = defaultdict(set), defaultdict(set)
    pulls = [pull for one in trade for pull in one.pulls]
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
