"""Each job, against the command line or a definition."""

import gc
import os
import pickle
import signal
import subprocess
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import calibval
import numpy as np
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LinearRegression

GIVEN = {"type": "binary", "outcome": "y", "prediction": "risk"}
RECIPE = {"type": "binary", "outcome": "y", "predictors": "rcs(age,3),arm"}


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("external", GIVEN),
        ("external", {**GIVEN, "type": "survival", "time": "time", "horizon": 2.5}),
        ("internal", RECIPE),
        ("internal", {**RECIPE, "method": "kfold"}),
    ],
)
def test_the_command_lines_numbers(data, tmp_path, command, options):
    data.to_csv(tmp_path / "data.csv", index=False)
    flags = [f"--{name}={value}" for name, value in options.items()]
    words = [os.environ["CALIBVAL_CLI"], command, tmp_path / "data.csv", *flags, "--format=json"]
    want = calibval.Result.from_json(subprocess.check_output(words, text=True))
    got = getattr(calibval, command)(data, **options)
    assert list(got.tables) == list(want.tables)
    for name in got.tables:
        assert_frame_equal(got.tables[name], want.tables[name], check_exact=True)


def test_errors_carry_the_librarys_message(data):
    with pytest.raises(calibval.OptionError, match="resamples"):
        calibval.internal(data, **RECIPE, resample=5)
    with pytest.raises(calibval.OptionError, match="does not apply"):
        calibval.external(data, **GIVEN, folds=5)
    with pytest.raises(calibval.DataError, match="between 0 and 1"):
        calibval.external(data, **{**GIVEN, "prediction": "age"})
    with pytest.raises(ValueError, match='"risk"'):
        calibval.external(data, **{**GIVEN, "prediction": "rsk"})
    assert "folds" in set(calibval.options("internal").option)
    assert "resamples" in calibval.internal.__doc__


def test_models(data, tmp_path):
    made = calibval.fit(
        data,
        type="continuous",
        outcome="value",
        predictors=["age", "factor(stage)"],
        reference={"stage": 3},
    )
    design = np.column_stack([np.ones(400), data.age, data.stage == 1, data.stage == 2])
    slopes = np.linalg.lstsq(design, data.value)[0]
    assert list(made.coefficients.estimate) == pytest.approx(slopes)
    made.model.save(tmp_path / "model.json")
    predictions = calibval.predict(data, tmp_path / "model.json").predicted
    assert predictions.index.equals(data.index)
    assert list(predictions) == pytest.approx(design @ slopes)
    model = pickle.loads(pickle.dumps(made)).model
    for stage in (1, 1.0, "1", np.int8(1)):
        assert model.predict_one({"age": 50, "stage": stage}) == pytest.approx(
            slopes @ [1, 50, 1, 0]
        )
    with pytest.raises(ValueError, match="stage"):
        model.predict_one({"age": 50, "stage": 0})


def test_publishing_and_updating(data):
    paper = calibval.publish({"intercept": -5, "age": 0.07}, type="binary")
    holed = data.assign(age=data.age.where(data.stage > 1))
    want = 1 / (1 + np.exp(5 - 0.07 * holed.age.dropna()))
    assert calibval.predict(holed, paper, missing="drop").predicted.to_dict() == pytest.approx(
        want.to_dict()
    )
    updated = calibval.update(data, paper, outcome="y", update="intercept")
    assert calibval.predict(data, updated).predicted.mean() == pytest.approx(data.y.mean())


def test_pooling_and_planning(data):
    results = {arm: calibval.external(part, **GIVEN) for arm, part in data.groupby("arm")}
    pooled = calibval.pool(results)
    assert set(pooled.sites.site) == set(data.arm)
    together = calibval.external(data, **GIVEN, site="arm").pooled.set_index("measure").estimate
    assert pooled.pooled.set_index("measure").estimate["c_statistic"] == pytest.approx(
        together["c_statistic"]
    )
    assert (
        calibval.sample_size(type="binary", prevalence=0.2, c_statistic=0.75).sample_size.n > 0
    ).all()


def test_a_notebook_shows_text_as_text(data):
    named = {"<b>old": data.risk, "new": data.risk**2}
    result = calibval.external(type="binary", outcome=data.y, prediction=named)
    assert "&lt;b&gt;old" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    assert "<svg" in result.plot("roc")._repr_svg_()


def test_the_report(data, tmp_path):
    results = calibval.internal(data, **RECIPE), calibval.external(data, **GIVEN)
    page = calibval.report(*results, path=tmp_path / "report.html", title="A < B")
    assert "A &lt; B" in page
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == page


def test_the_monitor_survives_a_restart(tmp_path):
    monitor = calibval.Monitor(type="binary")
    for patient in range(101):
        monitor.add_prediction(patient, 0.1)
    monitor.discard(100)
    monitor.save(tmp_path / "monitor.json")
    restored = calibval.Monitor.load(tmp_path / "monitor.json")
    alarms = [monitor.add_outcome(patient, True) for patient in range(100)]
    assert any(alarms)
    assert not alarms[0]
    assert alarms == [restored.add_outcome(patient, 1) for patient in range(100)]
    assert monitor.summary().to_json() == restored.summary().to_json()


def test_other_threads_run_and_ctrl_c_stops_the_job(data):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none
    seen = []
    started = threading.Event()
    presser = threading.Thread(
        target=lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT)
    )
    presser.start()
    with pytest.raises(KeyboardInterrupt):
        calibval.internal(
            data,
            **RECIPE,
            resamples=100_000,
            progress=lambda done, total: (seen.append(done), started.set()),
        )
    presser.join()
    assert seen[-1] < 100_000
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_result_does_not_hold_the_data(data):
    risk = data.risk.to_numpy().copy()
    alive = weakref.ref(risk)
    result = calibval.external(type="binary", outcome=data.y, prediction=risk)
    del risk
    gc.collect()
    assert alive() is None
    assert result.rows.rows.dtype == np.int64


def check_spreading(executor, data):
    for job, model, options in [
        (calibval.internal, None, RECIPE),
        (calibval.external, None, {**GIVEN, "interval": "bootstrap", "resamples": 300}),
        (
            calibval.internal,
            LinearRegression(),
            {"type": "continuous", "outcome": "value", "predictors": ["age"], "resamples": 40},
        ),
    ]:
        assert (
            job(data, model, executor=executor, **options).to_json()
            == job(data, model, **options).to_json()
        )


def test_threads_merge_to_the_same_bits(data):
    with ThreadPoolExecutor(2) as executor:
        check_spreading(executor, data)


def test_a_dask_cluster_merges_to_the_same_bits(data):
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster) as client:
        check_spreading(client.get_executor(), data)
