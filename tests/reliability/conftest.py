import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

# For a longer search, set RGBDSEG_EXAMPLES to a few thousand.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # images come from seeds, which shrinking cannot simplify
    max_examples=int(os.environ.get("RGBDSEG_EXAMPLES", 50)),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.filterwarnings("error::RuntimeWarning"))
