# From vectors to the library's datasets.

const BORROW = Int32(1)
const MILLISECONDS_A_DAY = 86_400_000

refuse_data(message::String) = throw(CalibvalError(:bad_data, message))

"A table's columns by name: from a named tuple, a dictionary, or anything with properties."
columns_of(::Nothing)::Vector{Pair{String,Any}} = []
columns_of(data::AbstractDict)::Vector{Pair{String,Any}} =
    [string(name) => values for (name, values) in data]
function columns_of(@nospecialize(data))::Vector{Pair{String,Any}}
    data isa Union{AbstractArray,Tuple,AbstractString} &&
        refuse_data("the data must be named columns, such as a named tuple of vectors")
    return [string(name) => getproperty(data, name) for name in propertynames(data)]
end

"A value as the library's number: dates are days since 1970, and periods are days."
number(::Missing)::Float64 = NaN
number(value::Real)::Float64 = value
number(value::Date)::Float64 = Dates.value(value - Date(1970))
number(value::DateTime)::Float64 = Dates.value(value - DateTime(1970)) / MILLISECONDS_A_DAY
number(value::Dates.FixedPeriod)::Float64 = Dates.toms(value) / MILLISECONDS_A_DAY

label(value::Bool)::String = value ? "1" : "0"
label(value::AbstractFloat)::String = isinteger(value) ? string(BigInt(value)) : string(value)
label(value)::String = string(value)

function add_numbers(dataset::Handle, name::String, values::AbstractVector, kind::String)::Nothing
    array = values isa Vector{Float64} ? values : vec(Float64[number(value) for value in values])
    push!(dataset.borrowed, array)
    check("dataset_add_" * kind, dataset, name, array, Int64(length(array)), BORROW)
end

function add_categories(dataset::Handle, name::String, values::AbstractVector)::Nothing
    seen = Dict{eltype(values),Int32}()
    levels = String[]
    code(value) = get!(() -> length(push!(levels, label(value))) - 1, seen, value)
    codes = vec(Int32[ismissing(value) ? -1 : code(value) for value in values])
    push!(dataset.borrowed, codes)
    rows, count = Int64(length(codes)), Int32(length(levels))
    check("dataset_add_categories", dataset, name, codes, rows, BORROW, levels, count)
end

holds(T::Type, values::AbstractVector)::Bool =
    nonmissingtype(eltype(values)) <: T || all(value -> value isa T, skipmissing(values))

# Doubles would run longer identifiers together.
has_long_integers(values::AbstractVector)::Bool =
    any(value -> value isa Integer && !(-2^53 < value < 2^53), values)

# CategoricalArrays is no dependency, so its values are known by name.
is_label(value)::Bool =
    value isa Union{AbstractString,AbstractChar,Symbol,Enum} ||
    nameof(typeof(value)) === :CategoricalValue

function add_column(dataset::Handle, name::String, values::AbstractVector)::Nothing
    if holds(Real, values)
        has_long_integers(values) && return add_categories(dataset, name, values)
        return add_numbers(dataset, name, values, "numbers")
    end
    holds(Union{Date,DateTime}, values) && return add_numbers(dataset, name, values, "dates")
    holds(Dates.FixedPeriod, values) && return add_numbers(dataset, name, values, "numbers")
    all(is_label, skipmissing(values)) ||
        refuse_data("column \"$name\" must hold all numbers, all text or all dates, or missing")
    return add_categories(dataset, name, values)
end

add_column(::Handle, name::String, values) =
    refuse_data("column \"$name\" is a $(typeof(values)); give a vector with a value per row")

function make_dataset(columns::Vector{Pair{String,Any}}, wanted = Returns(true))::Handle
    dataset = create("dataset", "dataset_create")
    for (name, values) in columns
        wanted(name) ? add_column(dataset, name, values) : check("dataset_add_unused", dataset, name)
    end
    return dataset
end
