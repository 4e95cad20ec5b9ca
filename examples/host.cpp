// A C++ host: handles in unique_ptr, statuses as exceptions, and a lambda for progress. It fits a
// model to made-up patients, corrects it for optimism, and validates it in other patients.
#include <cmath>
#include <exception>
#include <functional>
#include <iostream>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

#include <calibval/calibval.h>

namespace
{

template <auto Free> struct Deleter {
    template <class T> void operator()(T *handle) const
    {
        Free(handle);
    }
};
using Dataset = std::unique_ptr<calibval_dataset, Deleter<calibval_dataset_free>>;
using Model = std::unique_ptr<calibval_model, Deleter<calibval_model_free>>;
using Result = std::unique_ptr<calibval_result, Deleter<calibval_result_free>>;
using Validator = std::unique_ptr<calibval_validator, Deleter<calibval_validator_free>>;

// Calls a function whose last argument is the error, and throws its message.
template <class Function, class... Arguments> void call(Function function, Arguments... arguments)
{
    calibval_error error;
    if (function(arguments..., &error) != CALIBVAL_OK) {
        throw std::runtime_error(error.message);
    }
}

// The same for a function that returns a handle just before the error.
template <class Owner, class Function, class... Arguments>
Owner make(Function function, Arguments... arguments)
{
    typename Owner::pointer handle = nullptr;
    call(function, arguments..., &handle);
    return Owner(handle);
}

// An exception must not cross the library's frames, so it waits here until the job has stopped.
struct Progress {
    std::function<void(int64_t, int64_t)> show;
    std::exception_ptr thrown;

    static int32_t callback(void *context, int64_t done, int64_t total) noexcept
    {
        auto *self = static_cast<Progress *>(context);
        try {
            self->show(done, total);
            return 0;
        } catch (...) {
            self->thrown = std::current_exception();
            return 1;
        }
    }
};

Result validate_internally(const Validator &validator, const Dataset &data, Progress progress)
{
    call(calibval_validator_set_progress, validator.get(), Progress::callback, &progress);
    calibval_result *result = nullptr;
    calibval_error error;
    calibval_status status =
        calibval_validator_internal(validator.get(), data.get(), nullptr, &result, &error);
    Result owner(result);
    call(calibval_validator_set_progress, validator.get(), nullptr, nullptr);
    if (progress.thrown) {
        std::rethrow_exception(progress.thrown);
    }
    if (status != CALIBVAL_OK) {
        throw std::runtime_error(error.message);
    }
    return owner;
}

Dataset make_patients(int64_t rows, unsigned seed)
{
    std::mt19937 random(seed);
    std::vector<double> age;
    std::vector<double> died;
    for (int64_t i = 0; i < rows; i++) {
        age.push_back(std::normal_distribution<>(65, 10)(random));
        died.push_back(
            std::bernoulli_distribution(1 / (1 + std::exp(6.5 - 0.08 * age.back())))(random));
    }
    auto data = make<Dataset>(calibval_dataset_create);
    call(calibval_dataset_add_numbers, data.get(), "age", age.data(), rows, CALIBVAL_COPY);
    call(calibval_dataset_add_numbers, data.get(), "died", died.data(), rows, CALIBVAL_COPY);
    return data;
}

void show(const char *title, const Result &result)
{
    calibval_estimate c;
    call(calibval_result_measure, result.get(), "c_statistic", &c);
    std::cout << title << " c-statistic: " << c.estimate << '\n';
}

} // namespace

int main()
try {
    auto validator = make<Validator>(calibval_validator_create);
    call(calibval_validator_set_text, validator.get(), "type", "binary");
    call(calibval_validator_set_text, validator.get(), "outcome", "died");
    call(calibval_validator_set_text, validator.get(), "predictors", "rcs(age,3)");

    Dataset development = make_patients(2000, 1);
    auto count = [](int64_t done, int64_t total) {
        std::clog << '\r' << done << '/' << total << ' ';
    };
    show("corrected", validate_internally(validator, development, {count, nullptr}));

    calibval_model *fitted = nullptr;
    call(calibval_validator_fit, validator.get(), development.get(), &fitted, nullptr);
    Model model(fitted);
    Dataset others = make_patients(2000, 2);
    show("external",
         make<Result>(calibval_validator_external, validator.get(), others.get(), model.get()));
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
