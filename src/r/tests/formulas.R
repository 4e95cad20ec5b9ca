# A formula means what it means to glm and coxph, or is refused.
source("support/helpers.R")
library(survival)
data <- patients()
data$`odd, name` <- data$size
knots <- 4
rcs <- rms::rcs
exact <- list(epsilon = 1e-13)

for (formula in c(y ~ age * arm + log(size) + I(dose^2), y ~ (age + site + dose)^2 - age:dose,
                  y ~ factor(copies) + `odd, name` + offset(dose), y ~ age + offset(log(size)),
                  y ~ rcs(age, knots) + arm, y ~ rcs(age, c(50, 60, 70)) * site)) {
  expect_close(predict(fit(formula, data), data),
               fitted(glm(formula, binomial, data, control = exact)), 1e-7)
}
by_name <- function(model) coef(model)[c("age", "arm=new", "arm=both")]
expect_close(by_name(fit(value ~ age + arm, data)), coef(lm(value ~ age + arm, data))[-1])
expect_close(coef(fit(value ~ ., data[c("value", "age", "copies")], weight = "copies")),
             coef(lm(value ~ age, data, weights = copies)))
expect_close(coef(fit(value ~ arm, data, reference = c(arm = "new")))[[1]],
             mean(data$value[data$arm == "new"]))
expect_close(coef(fit(value ~ arm, data[data$arm != "usual", ]))[[1]],
             mean(data$value[data$arm == "new"]))
formula <- Surv(time, status) ~ age + arm + strata(site)
expect_close(by_name(fit(formula, data)), coef(coxph(formula, data)), 1e-7)

expect_refusal(fit(y ~ age - 1, data), "intercept")
expect_refusal(fit(y ~ sqrt(size), data), "make it a column")
expect_refusal(fit(y ~ log(size, 2), data), "make it a column")
expect_refusal(fit(y ~ arm:age, data), "main effect")
expect_refusal(fit(Surv(time, status) ~ age * strata(site), data), "stand alone")

paper <- publish(c(intercept = -5, age = 0.07), type = "binary")
holed <- transform(data, age = replace(age, 2, NA))
expect_close(predict(paper, holed, missing = "drop"), plogis(-5 + 0.07 * holed$age))
path <- tempfile()
write_json(update(paper, data, outcome = "y", update = "intercept")$model, path)
expect_close(estimate(external(read_model(path), data, outcome = "y"), "oe_ratio"), 1, 1e-8)
cox <- unserialize(serialize(fit(Surv(time, status) ~ age, data)$model, NULL))
curves <- survfit(coxph(Surv(time, status) ~ age, data), data)
expect_close(predict(cox, data, horizon = 1:2), 1 - t(summary(curves, 1:2)$surv), 1e-7)
