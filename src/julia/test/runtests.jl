using Dates, Random, Test
using Calibval
using Calibval: Learner, Model, Monitor, Result, fit, format, load, predict, save

function patients(rows = 400; seed = 1)
    random = Xoshiro(seed)
    age, arm = 60 .+ 10randn(random, rows), rand(random, ["usual", "new", "plácebo"], rows)
    risk = @. 1 / (1 + exp(1 - 0.07(age - 60) - 0.5(arm == "new")))
    y = Int.(rand(random, rows) .< risk)
    value = age .+ 5randn(random, rows)
    return (; age, arm, risk, y, value, time = -log.(rand(random, rows)) ./ risk)
end

const DATA = patients()
const GIVEN = (type = :binary, outcome = :y, prediction = :risk)
const RECIPE = (type = :binary, outcome = :y, predictors = ["rcs(age,3)", "arm"])

function estimate(result, measure, column = :estimate)
    table = result.measures
    return table[column][findfirst(==(measure), table.measure)]
end

same(left, right) = isequal(left.measures, right.measures)

function command_line(command, options)
    mktempdir() do folder
        path = joinpath(folder, "data.csv")
        write(path, join([join(keys(DATA), ','); [join(row, ',') for row in zip(DATA...)]], '\n'))
        flags = ["--$name=$(value isa Vector ? join(value, ',') : value)" for (name, value) in pairs(options)]
        program = get(ENV, "CALIBVAL_CLI", "calibval")
        parse(Result, read(`$program $command $path $flags --format json`, String))
    end
end

@testset "Calibval" begin
    @testset "the command line's numbers" begin
        @test same(external(DATA; GIVEN...), command_line("external", GIVEN))
        timed = (; GIVEN..., type = :survival, time = :time, horizon = 2.5)
        @test same(external(DATA; timed...), command_line("external", timed))
        @test same(internal(DATA; RECIPE...), command_line("internal", RECIPE))
    end

    @testset "definitions" begin
        result = external(DATA; GIVEN..., thresholds = 0.1:0.1:0.3)
        cases, controls = DATA.risk[DATA.y.==1], DATA.risk[DATA.y.==0]
        @test estimate(result, "c_statistic") ≈ count(cases .> controls') / length(cases) / length(controls)
        @test estimate(result, "brier") ≈ sum(abs2, DATA.y - DATA.risk) / 400
        @test result.decision_curve.threshold == [0.1, 0.2, 0.3]
        @test estimate(result, "n", :se) === missing
        @test result.rows.rows isa Vector{Int64}
        @test result.options["command"] == "external"
    end

    @testset "columns" begin
        plain = external(DATA; GIVEN...)
        for y in (DATA.y .== 1, Int8.(DATA.y), Any[DATA.y...], [("no", "yes")[k+1] for k in DATA.y])
            @test same(external((; y, risk = view(repeat(DATA.risk; inner = 2), 1:2:800)); GIVEN...), plain)
        end
        @test same(external(Dict("y" => DATA.y, "risk" => DATA.risk, "other" => sin); GIVEN...), plain)
        holed = (; DATA..., risk = [missing; DATA.risk[2:end]])
        @test_throws r"risk.*missing|missing.*risk" external(holed; GIVEN...)
        @test same(external(holed; GIVEN..., missing = :drop), external(map(x -> x[2:end], DATA); GIVEN...))
        @test_throws "all numbers" external((; DATA..., y = Any["no"; DATA.y[2:end]]); GIVEN...)
        clustered(id) = external((; DATA..., id); GIVEN..., cluster = :id)
        @test estimate(clustered(2^60 .+ (1:400) .÷ 2), "brier", :se) ≈ estimate(clustered((1:400) .÷ 2), "brier", :se)
        days = Date(2020, 1, 1) .+ Day.((0:399) .% 91)
        for day in (days, DateTime.(days) .+ Hour(23))
            windows = Calibval.monitor((; DATA..., day); GIVEN..., date = :day, measures = :n).windows
            @test windows.estimate == [count(==(m), month.(days)) for m in 1:3]
        end
    end

    @testset "errors" begin
        @test_throws "resamples" internal(DATA; RECIPE..., resample = 5)
        @test_throws "does not apply" external(DATA; GIVEN..., folds = 5)
        @test_throws CalibvalError external(DATA; GIVEN..., prediction = :age)
        @test_throws "has no folds" external(DATA; GIVEN...).folds
        @test "folds" in Calibval.options(:internal).option
        @test "c_uno" ∉ Calibval.measures(:binary).measure
    end

    @testset "models" begin
        design = [ones(400) DATA.age DATA.arm .== "new" DATA.arm .== "plácebo"]
        made = fit(DATA; type = :continuous, outcome = :value, predictors = [:age, :arm], reference = (arm = "usual",))
        @test made.coefficients.estimate ≈ design \ DATA.value
        path = joinpath(mktempdir(), "model.json")
        save(path, made.model)
        @test predict(DATA, load(Model, path)).predicted ≈ design * (design \ DATA.value)
        paper = Calibval.publish((term = ["intercept", "age"], estimate = [-5, 0.07]); type = :binary)
        @test predict(DATA, paper).predicted ≈ @. 1 / (1 + exp(5 - 0.07DATA.age))
        updated = Calibval.update(DATA, paper; outcome = :y, update = :intercept)
        @test estimate(external(DATA, updated; outcome = :y), "oe_ratio") ≈ 1
    end

    @testset "callbacks" begin
        design = [ones(400) DATA.age]
        train(rows, weights) = (sqrt.(weights) .* design[rows, :]) \ (sqrt.(weights) .* DATA.value[rows])
        score(slopes, rows) = (GC.gc(false); design[rows, :] * slopes)
        options = (type = :continuous, outcome = :value, resamples = 20, measures = :mse)
        @test estimate(internal(DATA, Learner(train, score); options...), "mse") ≈
              estimate(internal(DATA; options..., predictors = :age), "mse")
        calls = 0
        flaky = Learner((arguments...) -> (calls += 1) == 3 ? throw(DomainError(3)) : train(arguments...), score)
        @test_throws DomainError internal(DATA, flaky; options...)
        calls = 0
        @test estimate(internal(DATA, flaky; options..., callback_failure = :count), "mse", :resamples_used) == 19
        @test_throws "each of its" internal(DATA, Learner(train, (_...) -> [1.0]); options...)
    end

    @testset "Ctrl-C" begin
        Base.exit_on_sigint(false)
        seen = Int[]
        function press(done, total)
            push!(seen, done)
            length(seen) == 1 && ccall(:kill, Cint, (Cint, Cint), getpid(), 2)
        end
        @test_throws InterruptException internal(DATA; RECIPE..., resamples = 100_000, progress = press, progress_interval = 0)
        @test last(seen) < 100_000
        Base.exit_on_sigint(true)
    end

    @testset "parts, pooling and the other jobs" begin
        parts = [parse(Result, format(internal(DATA; RECIPE..., part, parts = 3), :json)) for part in 1:3]
        @test same(internal(DATA; RECIPE..., merge = parts), internal(DATA; RECIPE...))
        results = [external(patients(; seed); GIVEN...) for seed in 1:3]
        @test unique(Calibval.pool(results; names = ["a", "b", "c"]).sites.site) == ["a", "b", "c"]
        @test sort(Calibval.splits(DATA; method = :kfold, folds = 4).fold) == repeat(1:4; inner = 100)
        @test all(>(0), Calibval.sample_size(type = :binary, prevalence = 0.2, c_statistic = 0.75).sample_size.n)
        @test occursin("A &lt; B", Calibval.report(results[1]; title = "A < B"))
        @test occursin("<svg", repr("image/svg+xml", Calibval.plot(results[1])))
        @test occursin("c_statistic", repr("text/plain", results[1]))
    end

    @testset "the monitor" begin
        monitor = Monitor(type = :binary)
        foreach(id -> Calibval.add_prediction!(monitor, id, 0.1), 1:101)
        Calibval.discard!(monitor, 101)
        path = joinpath(mktempdir(), "monitor.json")
        save(path, monitor)
        restored = load(Monitor, path)
        alarms(one) = [Calibval.add_outcome!(one, id, true) for id in 1:100]
        raised = alarms(monitor)
        @test any(raised) && !raised[1] && raised == alarms(restored)
        @test format(Calibval.summarise(monitor), :json) == format(Calibval.summarise(restored), :json)
        @test_throws CalibvalError Calibval.add_outcome!(monitor, 101, 1)
    end
end
