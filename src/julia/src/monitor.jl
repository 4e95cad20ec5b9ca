# The streaming monitor of a deployed model.

"""
    Monitor(; options...)

Takes a prediction now and its outcome later, and raises an alarm when calibration drifts. The
options are those of `monitor`. Many threads may feed one.
"""
struct Monitor
    handle::Handle
end

Monitor(; settings...) = Monitor(create("monitor", "monitor_create", make_validator("monitor", settings)))

load(::Type{Monitor}, path::AbstractString)::Monitor = Monitor(create("monitor", "monitor_load", path))

save(path::AbstractString, monitor::Monitor)::Nothing = check("monitor_save", monitor.handle, path)

"Holds a prediction until the outcome with the same `id` arrives."
add_prediction!(monitor::Monitor, id, prediction::Real)::Nothing =
    check("monitor_add_prediction", monitor.handle, label(id), number(prediction))

"Scores the pending prediction `id`, and returns whether this outcome raised an alarm."
function add_outcome!(monitor::Monitor, id, observed::Real)::Bool
    alarm = Ref{Int32}(0)
    check("monitor_add_outcome", monitor.handle, label(id), number(observed), alarm)
    return alarm[] != 0
end

"Forgets a prediction whose outcome will never come."
discard!(monitor::Monitor, id)::Nothing = check("monitor_discard", monitor.handle, label(id))

"The counts, statistics, limit and last alarm so far."
summarise(monitor::Monitor)::Result = Result(create("result", "monitor_summarise", monitor.handle))
