# Keyword arguments as the options of a validator. The lists are the library's.

const KINDS = (:text, :choice, :integer, :number, :flag, :texts, :numbers, :dataset)

kind_of(option::Int32)::Symbol = KINDS[call(Int32, "option_kind", option)+1]

applies(option::Int32, command::String)::Bool = call(Int32, "option_applies", option, command) == 1

"The options of one command, such as `:external`, or of all."
function options(command::Union{Symbol,AbstractString,Nothing} = nothing)::NamedTuple
    listed = collect(Int32, 0:call(Int32, "option_count")-1)
    command === nothing || filter!(i -> applies(i, replace(string(command), '_' => '-')), listed)
    field(name) = [text("option_" * name, i) for i in listed]
    return (option = field("name"), kind = kind_of.(listed), default = field("default"),
            choices = field("choices"), help = field("help"))
end

"The measures of one type of outcome, such as `:binary`, or of all."
function measures(type::Union{Symbol,AbstractString,Nothing} = nothing)::NamedTuple
    listed = collect(Int32, 0:call(Int32, "measure_count")-1)
    type === nothing || filter!(i -> call(Int32, "measure_applies", i, string(type)) == 1, listed)
    field(name) = [text("measure_" * name, i) for i in listed]
    return (measure = field("name"), group = field("module"), help = field("help"))
end

function set_option(validator::Handle, name::String, @nospecialize(value))::Nothing
    if value isa Union{AbstractString,Symbol,Integer}
        check("validator_set_text", validator, name, label(value))
    elseif value isa Union{Real,Dates.FixedPeriod}
        check("validator_set_number", validator, name, number(value))
    elseif value isa Union{NamedTuple,AbstractDict}
        set_option(validator, name, ["$left=$(label(right))" for (left, right) in pairs(value)])
    elseif value isa Union{AbstractVector,Tuple} && !any(ismissing, value)
        items = String[label(item isa Dates.FixedPeriod ? number(item) : item) for item in value]
        check("validator_set_texts", validator, name, items, Int32(length(items)))
    else
        throw(CalibvalError(:bad_option, "option $name takes text, a number or a list of them"))
    end
end

function make_validator(command::String, @nospecialize(settings))::Handle
    validator = create("validator", "validator_create")
    set_option(validator, "threads", 0)
    set_option(validator, "progress_interval", 0.1)
    for (key, value) in settings
        value === nothing && continue
        name, option = string(key), Ref{Int32}()
        check("option_find", name, option)
        applies(option[], command) ||
            throw(CalibvalError(:bad_option, "option $name does not apply to $command"))
        if kind_of(option[]) === :dataset
            dataset = make_dataset(columns_of(value isa AbstractMatrix ? by_number(value) : value))
            push!(validator.borrowed, dataset)
            check("validator_set_dataset", validator, name, dataset)
        else
            set_option(validator, name, value)
        end
    end
    return validator
end

"A matrix as a table whose columns are named by their numbers."
by_number(matrix::AbstractMatrix)::Vector{Pair{String,Any}} =
    [string(j) => column for (j, column) in enumerate(eachcol(matrix))]

columns_of(columns::Vector{Pair{String,Any}})::Vector{Pair{String,Any}} = columns
