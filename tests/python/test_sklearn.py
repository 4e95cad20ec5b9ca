"""Estimators through the callbacks, and our splitters and measures inside scikit-learn."""

import calibval
import numpy as np
import pytest
from calibval.sklearn import Scorer, Splitter
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

LINE = {"type": "continuous", "outcome": "value", "predictors": ["age"], "resamples": 20}


def pipeline():
    steps = make_column_transformer((StandardScaler(), ["age"]), (OneHotEncoder(), ["arm"]))
    return make_pipeline(steps, LogisticRegression())


def estimate(result, measure, column="estimate"):
    return result.measures.set_index("measure")[column][measure]


def test_a_pipeline_is_cross_validated_as_scikit_learn_does(data):
    design = {"method": "kfold", "folds": 5, "stratify": True}
    result = calibval.internal(
        data, pipeline(), type="binary", outcome="y", predictors=["age", "arm"], **design
    )
    risks = cross_val_predict(
        pipeline(), data, data.y, cv=Splitter(**design), method="predict_proba"
    )[:, 1]
    assert estimate(result, "c_statistic") == pytest.approx(roc_auc_score(data.y, risks))
    assert estimate(result, "brier") == pytest.approx(brier_score_loss(data.y, risks))


@pytest.mark.parametrize(
    "weights", [{}, {"weight": "stage"}, {"weight": "stage", "weight_type": "sampling"}]
)
def test_a_bootstrapped_estimator_equals_the_librarys_fit(data, weights):
    ours = calibval.internal(data, **LINE, **weights)
    theirs = calibval.internal(data, LinearRegression(), **LINE, **weights)
    assert estimate(theirs, "mse") == pytest.approx(estimate(ours, "mse"))


def test_a_fitted_classifier_names_its_event(data):
    named = data.assign(y=np.where(data.y, "died", "lived"))
    model = pipeline().fit(named[["age", "arm"]], named.y)
    result = calibval.external(named, model, outcome="y")
    assert estimate(result, "mean_observed") == pytest.approx(np.mean(named.y == "lived"))
    assert estimate(result, "c_statistic") == pytest.approx(
        roc_auc_score(named.y, model.predict_proba(named)[:, 1])
    )
    with pytest.raises(calibval.OptionError, match="lived"):
        calibval.external(named, model, outcome="y", event="died")


def test_an_estimator_of_time_to_event_gets_status_time_and_horizon(data):
    class Given:
        def fit(self, X, y):
            assert np.array_equal(y["time"], data.time[X.index])
            assert np.array_equal(y["event"], data.y[X.index] == 1)

        def predict_risk(self, X, horizon):
            return X.risk * horizon / 2

    options = {"type": "survival", "outcome": "y", "time": "time", "horizon": 2}
    held_out = calibval.internal(data, Given(), predictors=["risk"], method="kfold", **options)
    want = calibval.external(data, prediction="risk", **options)
    assert estimate(held_out, "brier") == pytest.approx(estimate(want, "brier"))


def test_an_estimators_exception_arrives_whole_or_is_counted(data):
    class Flaky(LinearRegression):
        def fit(self, X, y):
            calls.append(1)
            if len(calls) == 3:
                raise ZeroDivisionError("mine")
            return super().fit(X, y)

    calls = []
    with pytest.raises(ZeroDivisionError, match="mine"):
        calibval.internal(data, Flaky(), **LINE)
    calls.clear()
    assert (
        estimate(
            calibval.internal(data, Flaky(), **LINE, callback_failure="count"),
            "mse",
            "resamples_used",
        )
        == 19
    )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("c_statistic", "roc_auc"), ("brier", "neg_brier_score"), ("log_loss", "neg_log_loss")],
)
def test_scorers(data, ours, theirs):
    def scores(scoring):
        return cross_val_score(pipeline(), data, data.y, cv=3, scoring=scoring)

    assert scores(Scorer(ours)) == pytest.approx(scores(theirs))


def test_a_search_prefers_the_slope_nearest_one(data):
    grid = {"logisticregression__C": [1e-4, 1]}
    search = GridSearchCV(
        pipeline(), grid, cv=Splitter(method="kfold", folds=3), scoring=Scorer("calibration_slope")
    )
    assert search.fit(data, data.y).best_params_ == {"logisticregression__C": 1}


def test_splitters(data):
    def splits(groups=None, **options):
        return list(Splitter(**options).split(data, data.y, groups))

    by_arm = splits(data.arm, method="leave-one-group-out")
    assert len(by_arm) == 3
    assert all(set(data.arm.iloc[train]).isdisjoint(data.arm.iloc[test]) for train, test in by_arm)
    holdouts = splits(method="holdout", holdout=0.25, repeats=2)
    assert [(len(train), len(test)) for train, test in holdouts] == [(300, 100)] * 2
    periods = splits(method="temporal", date=data.time, folds=4)
    assert len(periods) == 3
    assert all(data.time.iloc[train].max() < data.time.iloc[test].min() for train, test in periods)
    assert Splitter(method="kfold", folds=4, repeats=2).get_n_splits(data) == 8
