from tests.api import support


def test_the_manual_says_which_statistic_works_on_which_span():
    shown = support.TABLE.search(support.PAGE.read_text("utf-8"))[0]
    assert shown == support.table(), "run python -m tests.api.support"
