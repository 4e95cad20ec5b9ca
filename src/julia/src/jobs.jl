# The jobs: one function per command.

const ModelSource = Union{Model,Result,AbstractString}

model_handle(::Nothing)::Nothing = nothing
model_handle(model::Model)::Handle = model.handle
model_handle(result::Result)::Handle = result.model.handle
model_handle(path::AbstractString)::Handle = load(Model, path).handle

function job_dataset(command::String, @nospecialize(data), validator::Handle,
                     model::Union{Handle,Nothing})::Handle
    columns = columns_of(data)
    command in ("pool", "publish") && return make_dataset(columns)
    used(name) = call(Int32, "validator_uses_column", validator, model, name) == 1
    # Where no option names a column, the first one gives the number of rows.
    counts_rows = command == "split" && !any(used ∘ first, columns)
    return make_dataset(columns, counts_rows ? name -> name == columns[1].first : used)
end

function run_job(command::String, @nospecialize(data), @nospecialize(source), @nospecialize(settings),
                 @nospecialize(progress = false), parts = ())::Union{Result,Model}
    learner = source isa Learner ? source : nothing
    counts = lowercase(string(get(settings, :callback_failure, ""))) == "count"
    shown = progress === true ? Bar(time(), false) : progress === false ? nothing : progress
    session = Session(shown, learner, counts, Dict(), 0, nothing)
    model = learner === nothing ? model_handle(source) : host_model(session)
    validator = make_validator(command, settings)
    foreach(part -> check("validator_add_part", validator, handle_of(part)), parts)
    dataset = job_dataset(command, data, validator, model)
    made, result = Handle("model"), Handle("result")
    arguments = Any[validator]
    command == "sample-size" || push!(arguments, dataset)
    command in ("external", "internal", "predict", "update", "monitor") && push!(arguments, model)
    command in ("fit", "update", "publish") && push!(arguments, Out(made))
    command == "publish" || push!(arguments, Out(result))
    try
        watched(() -> check("validator_" * replace(command, '-' => '_'), arguments...), session, validator)
    finally
        foreach(release, (validator, dataset))
    end
    command == "publish" && return Model(made)
    return Result(result, made.pointer == C_NULL ? nothing : Model(made))
end

"""
    external(data, [model]; options...)

Validates a model, or the columns in `prediction`, as it stands. `progress` is a flag or a function
of `(done, total)`. `merge` takes the results of the same call with `part` and `parts`.
"""
external(data, model::Union{ModelSource,Nothing} = nothing; progress = isinteractive(), merge = (),
         settings...)::Result = run_job("external", data, model, settings, progress, merge)

"""
    internal(data, [learner]; options...)

Validates a way of modelling by resampling: the recipe in `predictors`, or a `Learner`.
"""
internal(data, learner::Union{Learner,Nothing} = nothing; progress = isinteractive(), merge = (),
         settings...)::Result = run_job("internal", data, learner, settings, progress, merge)

"Fits the recipe in `predictors`. The result has `model`, `coefficients` and `measures`."
fit(data; progress = isinteractive(), settings...)::Result =
    run_job("fit", data, nothing, settings, progress)

"The table of predictions. Its column `row` says whose they are."
predict(data, model::ModelSource; progress = isinteractive(), settings...)::NamedTuple =
    run_job("predict", data, model, settings, progress).predictions

"Makes a new model that suits these data, as the result's `model`."
update(data, model::ModelSource; progress = isinteractive(), settings...)::Result =
    run_job("update", data, model, settings, progress)

"Drift: the measures in each window of time, and the calibration CUSUM."
monitor(data, model::Union{ModelSource,Nothing} = nothing; progress = isinteractive(),
        settings...)::Result = run_job("monitor", data, model, settings, progress)

"The folds of a cross-validation design alone, as the columns `row`, `repeat` and `fold`."
splits(data; settings...)::NamedTuple = run_job("split", data, nothing, settings).splits

"A model from a paper's coefficients: the columns `term` and `estimate`."
publish(coefficients; settings...)::Model = run_job("publish", coefficients, nothing, settings)

"The patients that a validation or development study needs, by each criterion."
sample_size(; settings...)::Result = run_job("sample-size", nothing, nothing, settings)

pointers(results::AbstractVector{Result})::Vector{Ptr{Cvoid}} =
    [handle_of(result).pointer for result in results]

"Random-effects meta-analysis of a table of studies, or of the results of separate runs."
pool(studies; settings...)::Result = run_job("pool", studies, nothing, settings)

function pool(results::AbstractVector{Result}; names = nothing, settings...)::Result
    labels = names === nothing ? nothing : String[label(name) for name in names]
    labels === nothing || length(labels) == length(results) ||
        refuse_data("give one name for each of the $(length(results)) results")
    validator = make_validator("pool", settings)
    GC.@preserve results Result(create(
        "result", "validator_pool_results", validator, pointers(results), labels, Int32(length(results))))
end

"One self-contained HTML page on a model's results, which is also saved if `path` is given."
function report(results::Result...; path::Union{AbstractString,Nothing} = nothing, settings...)::String
    listed = Result[results...]
    page = GC.@preserve listed create_text(
        "validator_report", make_validator("report", settings), pointers(listed), Int32(length(listed)))
    path === nothing || save_text(path, page)
    return page
end
