# Progress, Ctrl-C and the user's own model. An exception must not cross C frames, so a callback
# stores it and asks the job to stop.

"""
    Learner(fit, predict)

Any model, for `internal`. `fit(rows, weights)` trains on those rows of your data, where a row
stands for as many copies as its weight, and returns the model. `predict(model, rows)` returns
each row's risk or value; with a horizon it is called as `predict(model, rows, horizon)`.
"""
struct Learner
    fit::Any
    predict::Any
end

mutable struct Session
    const progress::Any
    const learner::Union{Learner,Nothing}
    const counts_failures::Bool
    const fits::Dict{Int,Any}
    started::Int
    thrown::Union{Some,Nothing}
end

"A line on standard error, once the job has taken a second."
mutable struct Bar
    const start::Float64
    shown::Bool
end

function (bar::Bar)(done::Int64, total::Int64)::Nothing
    (total > 1 && time() - bar.start > 1) || return nothing
    bar.shown = true
    print(stderr, "\r[", rpad("#"^(30done ÷ total), 30), "] ", lpad(100done ÷ total, 3), "%")
end

clear(bar::Bar)::Nothing = bar.shown ? print(stderr, "\r", " "^37, "\r") : nothing
clear(_)::Nothing = nothing

"Runs the user's code with Ctrl-C let through, and gives a callback's status."
function attempt(action, session::Session; stops::Bool = true)::Int32
    session.thrown === nothing || return 1
    try
        reenable_sigint(action)
        return 0
    catch thrown
        (stops || thrown isa InterruptException) && (session.thrown = Some(thrown))
        return 1
    end
end

# If the first fit, to all the data, fails, then the reason is what the user needs.
must_stop(session::Session, key::Int)::Bool = !session.counts_failures || key == 1

rows_at(rows::Ptr{Int64}, count::Int64)::Vector{Int} = [unsafe_load(rows, i) + 1 for i in 1:count]

function on_progress(session::Session, done::Int64, total::Int64)::Int32
    attempt(() -> session.progress === nothing || session.progress(done, total), session)
end

function on_fit(session::Session, rows::Ptr{Int64}, weights::Ptr{Float64}, ::Ptr{Float64},
                ::Ptr{Float64}, count::Int64, fitted::Ptr{Int})::Int32
    key = session.started += 1
    unsafe_store!(fitted, key)
    attempt(session; stops = must_stop(session, key)) do
        copies = copy(unsafe_wrap(Array, weights, count))
        session.fits[key] = session.learner.fit(rows_at(rows, count), copies)
    end
end

function on_predict(session::Session, key::Int, rows::Ptr{Int64}, count::Int64, horizon::Float64,
                    predictions::Ptr{Float64})::Int32
    attempt(session; stops = must_stop(session, key)) do
        when = isnan(horizon) ? () : (horizon,)
        values = session.learner.predict(session.fits[key], rows_at(rows, count), when...)
        length(values) == count ||
            refuse_data("predict must give a number for each of its $count rows, not $(length(values))")
        copyto!(unsafe_wrap(Array, predictions, count), values)
    end
end

on_release(session::Session, key::Int)::Nothing = (delete!(session.fits, key); nothing)

function host_model(session::Session)::Handle
    fit = @cfunction(on_fit, Int32, (Ref{Session}, Ptr{Int64}, Ptr{Float64}, Ptr{Float64},
                                     Ptr{Float64}, Int64, Ptr{Int}))
    predict = @cfunction(on_predict, Int32, (Ref{Session}, Int, Ptr{Int64}, Int64, Float64, Ptr{Float64}))
    release = @cfunction(on_release, Cvoid, (Ref{Session}, Int))
    return create("model", "model_create_host", fit, predict, release, pointer_from_objref(session))
end

"Runs `job` with the validator's progress sent to the session, and throws what a callback threw."
function watched(job, session::Session, validator::Handle)::Nothing
    callback = @cfunction(on_progress, Int32, (Ref{Session}, Int64, Int64))
    GC.@preserve session try
        check("validator_set_progress", validator, callback, pointer_from_objref(session))
        disable_sigint(job)
    catch
        session.thrown === nothing && rethrow()
    finally
        clear(session.progress)
    end
    session.thrown === nothing || throw(something(session.thrown))
    return nothing
end
