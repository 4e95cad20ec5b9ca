# Fitted models, in new data and refitted.
source("support/helpers.R")
library(rms)
library(survival)
old <- patients()
new <- patients(seed = 2)
new$arm <- factor(new$arm, rev(levels(new$arm)))

given <- function(predictions, formula, ...) {
  external(formula, cbind(new, predictions = as.vector(predictions)), ...)
}

model <- lm(value ~ poly(age, 2) * arm + splines::ns(size, 3), old, offset = dose)
expect_same(external(model, new), given(predict(model, new), value ~ predictions))
model <- lm(scale(value) ~ age, old)
expect_same(external(model, new),
            given(predict(model, new), (value - mean(old$value)) / sd(old$value) ~ predictions),
            1e-10)
model <- ols(value ~ rcs(age, 4) + arm, old)
expect_same(external(model, new), given(predict(model, new), value ~ predictions))

# The event is the one that the model learned, in whatever order the new levels are.
old$state <- factor(old$y, 0:1, c("well", "ill"))
new$state <- factor(new$y, 1:0, c("ill", "well"))
model <- glm(state ~ age * arm + offset(dose), binomial("probit"), old)
expect_same(external(model, new), given(predict(model, new, "response"), y ~ predictions))
expect_refusal(external(model, transform(new, state = y)), "well, ill")
expect_refusal(external(model, transform(new, age = replace(age, 1, NA))), "missing")
age <- old$age
expect_refusal(external(model, new[names(new) != "age"]), "\"age\"")
expect_refusal(external(glm(old$y ~ old$age, binomial), new), "\"old\"")
expect_refusal(external(glm(cbind(y, 1) ~ age, binomial, old), new), "counts")
model <- lrm(state ~ rcs(age, 4) * site + arm, old)
expect_same(external(model, new), given(plogis(predict(model, new)), y ~ predictions), 1e-10)
expect_refusal(external(lrm(copies ~ age, old), new), "ordered")

# The chance of no event by a time is the exponential of minus the events expected by then.
by_two <- function(model) -expm1(-predict(model, transform(new, time = 2), type = "expected"))
timed <- Surv(time, status) ~ predictions
for (formula in c(Surv(time, status) ~ splines::ns(age, 3) + arm * dose,
                  Surv(time, status) ~ age + strata(site) + strata(arm))) {
  model <- coxph(formula, old, weights = copies)
  expect_same(external(model, new, horizon = 2), given(by_two(model), timed, horizon = 2), 1e-8)
}
expect_refusal(external(model, new, horizon = 1000), "past the follow-up")
expect_refusal(external(model, new), "needs a horizon")
model <- coxph(Surv(time, status) ~ age + offset(dose), old)
expect_same(external(model, new, horizon = 2),
            given(1 - summary(survfit(model, new), 2)$surv, timed, horizon = 2), 1e-8)
expect_close(estimate(external(model, new), "c_harrell"),
             concordance(Surv(time, status) ~ I(coef(model) * age + dose), new,
                         reverse = TRUE)$concordance)
model <- cph(Surv(time, status) ~ age + arm + strat(site), old, x = TRUE, y = TRUE, eps = 1e-8)
twin <- coxph(Surv(time, status) ~ age + arm + strata(site), old)
expect_same(external(model, new, horizon = 2), given(by_two(twin), timed, horizon = 2), 1e-6)
stored <- cph(Surv(time, status) ~ age + arm + strat(site), old, surv = TRUE, eps = 1e-8)
expect_same(external(stored, new, horizon = 2), external(model, new, horizon = 2), 1e-6)
coarse <- cph(Surv(time, status) ~ age, old, surv = "summary")
expect_refusal(external(coarse, new, horizon = 2), "surv = TRUE")
coarse <- update(coarse, x = TRUE, y = TRUE, eps = 1e-8)
expect_refusal(external(coarse, new, horizon = 2), "surv = TRUE")
for (surv in c(FALSE, TRUE)) {
  expect_same(external(update(coarse, surv = surv), new, horizon = c(0.1, 1.25)),
              external(coxph(Surv(time, status) ~ age, old), new, horizon = c(0.1, 1.25)), 1e-6)
}

# A refitted model gives what its formula gives. Fits settle to 1e-5 standard errors.
refits_as <- function(model, formula, ..., data = old, extra = list()) {
  want <- do.call(internal, c(list(formula, data, resamples = 50, ...), extra))
  expect_same(suppressMessages(internal(model, resamples = 50, ...)), want, 1e-5)
}
refits_as(model, Surv(time, status) ~ age + arm + strata(site), horizon = 2)
refits_as(twin, Surv(time, status) ~ age + arm + strata(site), horizon = 2)
refits_as(coxph(Surv(time, status) ~ age + offset(dose), old, ties = "breslow"),
          Surv(time, status) ~ age + offset(dose), extra = list(ties = "breslow"))
refits_as(glm(state ~ age * arm, binomial, old, offset = dose, contrasts = list(arm = "contr.sum")),
          y ~ age * arm + offset(dose))
refits_as(lrm(state ~ rcs(age, 4) + arm, old, x = TRUE, y = TRUE), y ~ rcs(age, 4) + arm)
refits_as(ols(value ~ age + arm, old, x = TRUE, y = TRUE), value ~ age + arm)
refits_as(lm(value ~ poly(age, 2) + I(2 * age), old), value ~ age + I(age^2))
holed <- transform(old, age = replace(age, 1:5, NA))
refits_as(lm(value ~ age, holed, subset = site == "north", na.action = na.exclude), value ~ age,
          data = subset(holed, site == "north" & !is.na(age)))
for (model in list(glm(y ~ age, binomial, old, weights = copies),
                   lrm(y ~ age, old, weights = copies, x = TRUE, y = TRUE))) {
  expect_refusal(internal(model), "weight_type")
  refits_as(model, y ~ age, weight_type = "frequency", extra = list(weight = "copies"))
}

old$family <- 1:400 %/% 4
refits_as(coxph(Surv(time, status) ~ age + cluster(family), old),
          Surv(time, status) ~ age + cluster(family))
expect_refusal(internal(robcov(lrm(y ~ age, old, x = TRUE, y = TRUE), old$family)), "cluster")

# The data lend further columns, matched to the rows of the fit.
for (model in list(lm(value ~ age, holed), ols(value ~ age, holed, x = TRUE, y = TRUE))) {
  expect_same(suppressMessages(internal(model, holed[400:1, ], method = "kfold", fold = "copies")),
              internal(value ~ age, holed[-(1:5), ], method = "kfold", fold = "copies"), 1e-10)
  expect_refusal(internal(model, new), "not the data")
}

expect_refusal(internal(glm(y ~ age, binomial("probit"), old)), "probit")
expect_refusal(internal(lm(value ~ age - 1, old)), "intercept")
expect_refusal(internal(lm(value ~ 1, old)), "no predictors")
expect_refusal(internal(lrm(y ~ age, old)), "x = TRUE")
expect_refusal(internal(lrm(y ~ age, old, x = TRUE, y = TRUE, penalty = 1)), "penalised")
expect_refusal(internal(lrm(y ~ age + offset(dose), old, x = TRUE, y = TRUE)), "offset")
expect_refusal(internal(step(lm(value ~ age + count, old), trace = 0)), "step")
expect_refusal(internal(lm(value ~ age, old), select = "backward"), "needs a formula")
changing <- old
model <- coxph(Surv(time, status) ~ age, changing)
changing$age <- rev(changing$age)
expect_refusal(internal(model), "other coefficients")
expect_refusal(external(model, new, horizon = 2), "have changed")
