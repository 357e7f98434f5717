from collections import Counter

import pytest

from benchmarks import corpus


@pytest.mark.slow
def test_other_tools_models_match_their_tables_or_are_refused(shared):
    verdicts = {
        entry["file"]: (entry["status"], *corpus.judge(entry)) for entry in corpus.manifest()
    }
    assert [file for file, (_, verdict, _) in verdicts.items() if verdict == "differs"] == []
    agreed = Counter(v for status, v, _ in verdicts.values() if status.startswith("agreed"))
    assert agreed["matches"] >= 0.95 * agreed.total()
    assert all(why[1].isdigit() for _, verdict, why in verdicts.values() if verdict == "refused")
