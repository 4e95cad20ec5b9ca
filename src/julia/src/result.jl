# Results as named tuples, text and plots.

"""
Named tables, each a property and a named tuple of vectors: `result.measures.estimate`. A value
that is withheld is `missing`. The other properties are `notes`, `options`, `plots` and, after
`fit` and `update`, `model`.
"""
struct Result
    handle::Handle
    model::Union{Model,Nothing}
end

Result(handle::Handle) = Result(handle, nothing)

handle_of(result::Result)::Handle = getfield(result, :handle)

const INTEGER_COLUMN, TEXT_COLUMN = 1, 2

function column_of(table::Ptr{Cvoid}, column::Int32)::Vector
    rows = call(Int64, "table_row_count", table)
    kind = call(Int32, "table_column_kind", table, column)
    if kind == TEXT_COLUMN
        cells = call(Ptr{Ptr{UInt8}}, "table_texts", table, column)
        return narrowed(Union{String,Missing}[text_at(unsafe_load(cells, i)) for i in 1:rows])
    end
    numbers = call(Ptr{Float64}, "table_numbers", table, column)
    return numbers_at(kind == INTEGER_COLUMN ? Int64 : Float64, numbers, rows)
end

numbers_at(::Type{T}, numbers::Ptr{Float64}, rows::Int64) where {T} = narrowed(
    Union{T,Missing}[(value = unsafe_load(numbers, i); isnan(value) ? missing : T(value))
                     for i in 1:rows])

narrowed(values::Vector)::Vector =
    any(ismissing, values) ? values : convert(Vector{nonmissingtype(eltype(values))}, values)

function table_names(result::Result)::Vector{Symbol}
    handle = handle_of(result)
    GC.@preserve handle [
        Symbol(text("table_name", call(Ptr{Cvoid}, "result_table", handle, Int32(i - 1))))
        for i in 1:call(Int32, "result_table_count", handle)
    ]
end

function table(result::Result, name::Symbol)::NamedTuple
    handle = handle_of(result)
    GC.@preserve handle begin
        found = call(Ptr{Cvoid}, "result_find_table", handle, string(name))
        found == C_NULL && throw(CalibvalError(
            :not_found, "the result has no $name; it has $(join(propertynames(result), ", "))"))
        names = Symbol.(texts("table_column_count", "table_column_name", found))
        return NamedTuple{Tuple(names)}(Tuple([column_of(found, Int32(j - 1)) for j in eachindex(names)]))
    end
end

function Base.getproperty(result::Result, name::Symbol)
    handle = handle_of(result)
    name === :model && getfield(result, :model) !== nothing && return getfield(result, :model)
    name === :notes && return texts("result_note_count", "result_note", handle)
    name === :plots && return texts("result_plot_count", "result_plot_name", handle)
    name === :options || return table(result, name)
    side(item) = texts("result_option_count", item, handle)
    return Dict(zip(side("result_option_name"), side("result_option_value")))
end

Base.propertynames(result::Result)::Vector{Symbol} =
    [table_names(result); :notes; :options; :plots; getfield(result, :model) === nothing ? [] : :model]

"The result, or one of its tables, as `:text`, `:json` or `:csv`."
format(result::Result, kind::Symbol = :text, table::Union{Symbol,Nothing} = nothing)::String =
    create_text("result_format", handle_of(result), string(kind), table === nothing ? nothing : string(table))

save(path::AbstractString, result::Result)::Nothing = save_text(path, format(result, :json))

"A result from the JSON of `format`, as a worker process would send it."
Base.parse(::Type{Result}, json::AbstractString)::Result =
    Result(create("result", "result_parse", String(json), Int64(sizeof(String(json)))))

load(::Type{Result}, path::AbstractString)::Result = parse(Result, read(path, String))

Base.show(io::IO, result::Result) = print(io, "Result(", join(table_names(result), ", "), ")")
Base.show(io::IO, ::MIME"text/plain", result::Result) = print(io, format(result))

"A plot as SVG, which a notebook shows."
struct Figure
    svg::String
end

"One of `result.plots`, by default the main one."
function plot(result::Result, name::Union{Symbol,AbstractString,Nothing} = nothing)::Figure
    name === nothing && isempty(result.plots) && throw(
        CalibvalError(:not_found, "this result has no plot; for a bootstrap, set curves = true"))
    chosen = name === nothing ? first(result.plots) : string(name)
    return Figure(create_text("result_plot", handle_of(result), chosen))
end

save(path::AbstractString, figure::Figure)::Nothing = save_text(path, figure.svg)

Base.show(io::IO, ::Figure) = print(io, "Figure(SVG)")
Base.show(io::IO, ::MIME"image/svg+xml", figure::Figure) = print(io, figure.svg)
