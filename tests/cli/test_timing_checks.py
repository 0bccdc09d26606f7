"""What `doctor` makes of a scheduler's measured timings."""

import pytest

from pytest_schedtest.cli.timing_checks import Timings, compare_timings
from pytest_schedtest.target.model import Target


@pytest.mark.parametrize(
    ("backoff", "period", "measured", "warnings"),
    [
        pytest.param(1, 0, Timings(0.01, 1.9, 2), [], id="a back-off that ends on a tick"),
        pytest.param(10, 0, Timings(0.01, 1, 10.5), [], id="kube-scheduler's defaults"),
        pytest.param(0, 0.05, Timings(0.11, 0.12, 0.15), [], id="a short period and helpers"),
        pytest.param(1, 0, Timings(0.01, 1, 10), ["`maxBackoff` is 1s, which is too low"], id="low back-off"),
        pytest.param(0, 0, Timings(1, 1, 1), ["`retryPeriod` is 0s, which is too low"], id="no period"),
        pytest.param(
            10, 0, Timings(0.01, 0.05, 0.05), ["`maxBackoff` is 10s, which is far"], id="high back-off"
        ),
        pytest.param(0, 30, Timings(1, 1, 1), ["`retryPeriod` is 30s, which is far"], id="high period"),
        pytest.param(10, 0, Timings(0.01, 0.05, None), ["did not retry"], id="no retry"),
    ],
)
def test_warnings(backoff, period, measured, warnings):
    target = Target.model_construct(max_backoff=backoff, retry_period=period)
    found = [check.text for check in compare_timings(target, measured, 1) if check.state == "warning"]
    assert len(found) == len(warnings), found
    assert all(part in text for part, text in zip(warnings, found, strict=True)), found
