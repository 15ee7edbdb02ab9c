from tests.support.chaos import survive


def test_no_failure_of_ours_costs_a_bot_a_call_or_its_memory(on_postgres, postgres, tmp_path):
    outcome = survive(1, 25, postgres, on_postgres, tmp_path)
    print(outcome)
    assert (len(outcome["faults"]), outcome["calls"] > 0) == (7, True)
