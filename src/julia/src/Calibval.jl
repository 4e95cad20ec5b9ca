"""
Internal and external validation of clinical prediction models.

Columns go in and come out as named tuples of vectors. Each job takes the library's options as
keyword arguments; `Calibval.options()` lists them.
"""
module Calibval

using Dates: Dates, Date, DateTime
using Libdl: Libdl

export CalibvalError, external, internal

include("library.jl")
include("data.jl")
include("options.jl")
include("model.jl")
include("result.jl")
include("callbacks.jl")
include("jobs.jl")
include("monitor.jl")

end
