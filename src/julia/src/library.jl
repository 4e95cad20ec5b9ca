# The C ABI: calls, errors and the ownership of handles.

"A failure that the library reports. `status` is its kind, such as `:bad_data` or `:bad_option`."
struct CalibvalError <: Exception
    status::Symbol
    message::String
end

Base.showerror(io::IO, error::CalibvalError) = print(io, "CalibvalError: ", error.message)

const LIBRARY = Ref{Ptr{Cvoid}}(C_NULL)

function __init__()::Nothing
    path = get(ENV, "CALIBVAL_LIBRARY", "libcalibval.so.1")
    library = Libdl.dlopen(path; throw_error = false)
    library === nothing &&
        error("cannot load $path; install libcalibval, or set CALIBVAL_LIBRARY to its path")
    LIBRARY[] = library
    return nothing
end

"Owns one of the library's objects, and keeps alive whatever that borrows."
mutable struct Handle
    pointer::Ptr{Cvoid}
    const free::Ptr{Cvoid}
    const borrowed::Vector{Any}

    Handle(kind::String) = finalizer(release, new(C_NULL, address(kind * "_free"), []))
end

function release(handle::Handle)::Nothing
    handle.pointer == C_NULL || ccall(handle.free, Cvoid, (Ptr{Cvoid},), handle.pointer)
    handle.pointer = C_NULL
    return nothing
end

Base.unsafe_convert(::Type{Ptr{Cvoid}}, handle::Handle) = handle.pointer

# A handle never changes hands, so a copy shares it.
Base.deepcopy_internal(handle::Handle, ::IdDict) = handle

"The place where the library writes a new handle: the first field of its owner."
struct Out
    handle::Handle
end

Base.unsafe_convert(::Type{Ptr{Cvoid}}, out::Out) = pointer_from_objref(out.handle)

address(name::String)::Ptr{Cvoid} = Libdl.dlsym(LIBRARY[], "calibval_" * name)

c_type(T::Type{<:Union{Int32,Int64,Float64,Ptr}}) = T
c_type(::Type{<:AbstractString}) = Cstring
c_type(::Type{Vector{String}}) = Ptr{Cstring}
c_type(::Type{<:Union{Vector{T},Base.RefValue{T}}}) where {T} = Ptr{T}
c_type(::Type{<:Union{Handle,Out}}) = Ptr{Cvoid}

"Calls `calibval_NAME`. Each argument's Julia type gives its C type, and `nothing` is NULL."
@generated function call(::Type{R}, name::String, arguments...) where {R}
    types = [T === Nothing ? Ptr{Cvoid} : c_type(T) for T in arguments]
    values = [T === Nothing ? :C_NULL : :(arguments[$i]) for (i, T) in enumerate(arguments)]
    return :(ccall(address(name), $R, ($(types...),), $(values...)))
end

text_at(pointer::Ptr{UInt8})::Union{String,Missing} =
    pointer == C_NULL ? missing : unsafe_string(pointer)

"Calls a function that returns text which the library owns."
text(name::String, arguments...)::Union{String,Missing} =
    GC.@preserve arguments text_at(call(Ptr{UInt8}, name, arguments...))

"The items of one of the library's lists, from the functions that count and give them."
texts(count::String, item::String, arguments...)::Vector{String} =
    [text(item, arguments..., Int32(i - 1)) for i in 1:call(Int32, count, arguments...)]

"Calls a function that returns a status, and throws its message."
function check(name::String, arguments...)::Nothing
    failure = Vector{Int32}(undef, 256) # the status, and then the message
    status = call(Int32, name, arguments..., failure)
    status == 0 && return nothing
    message = GC.@preserve failure unsafe_string(Ptr{UInt8}(pointer(failure, 2)))
    throw(CalibvalError(Symbol(text("status_name", status)), message))
end

"The object that a function returns through its last argument."
function create(kind::String, name::String, arguments...)::Handle
    handle = Handle(kind)
    check(name, arguments..., Out(handle))
    return handle
end

function create_text(name::String, arguments...)::String
    handle = create("text", name, arguments...)
    try
        return unsafe_string(Ptr{UInt8}(handle.pointer))
    finally
        release(handle)
    end
end

save_text(path::AbstractString, text::String)::Nothing =
    check("text_save", text, Int64(sizeof(text)), path)
