# A profile for R CMD check, which would otherwise fetch the repositories' lists of packages.
local({
  repository <- tempfile()
  dir.create(file.path(repository, "src", "contrib"), recursive = TRUE)
  file.create(file.path(repository, "src", "contrib", "PACKAGES"))
  options(repos = c(CRAN = paste0("file://", repository)))
})
