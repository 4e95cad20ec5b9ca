# The least seconds that a job takes from Julia. The arguments are those of job.c.
using Calibval

names = Symbol.(split(ARGS[2], ','))
values = reshape(collect(reinterpret(Float64, read(ARGS[1]))), :, length(names))
data = (; zip(names, collect.(eachcol(values)))...)
options = (; (Symbol(name) => value for (name, value) in split.(ARGS[4:end], '='))...)
job = getproperty(Calibval, Symbol(ARGS[3]))
run() = @elapsed job(data; options...).measures

run() # compiles
times = Float64[]
while sum(times) < 0.5
    push!(times, run())
end
println(minimum(times))
