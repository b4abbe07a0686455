"""The page's state, without a browser. `random_events.js` has what must hold."""

import json


def test_no_run_of_events_makes_the_state_disagree_with_itself(node, page_file):
    met = json.loads(node("random_events.js", page_file))
    assert min(met.values()) > 100, f"too few of the runs get there: {met}"
