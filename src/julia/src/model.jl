# Fitted, published and loaded models.

"A finished model. `fit`, `publish`, `update` and `load(Model, path)` make one."
struct Model
    handle::Handle
end

"`load(Model, path)`, `load(Result, path)` or `load(Monitor, path)` reads what `save` wrote."
load(::Type{Model}, path::AbstractString)::Model = Model(create("model", "model_load", path))

"Writes a model, a result or a monitor as JSON with exact doubles, or a figure as SVG, atomically."
save(path::AbstractString, model::Model)::Nothing = check("model_save", model.handle, path)

"The columns that the model reads."
predictors(model::Model)::Vector{String} =
    texts("model_predictor_count", "model_predictor_name", model.handle)

Base.show(io::IO, model::Model) =
    print(io, "Model(", text("model_type", model.handle), ", on ", join(predictors(model), ", "), ")")
