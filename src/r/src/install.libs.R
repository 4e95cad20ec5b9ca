install <- function(files, folder) {
  folder <- file.path(R_PACKAGE_DIR, folder)
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  stopifnot(file.copy(files, folder, overwrite = TRUE))
}
install(c("calibval.so", Sys.glob("symbols.rds")), "libs")
install("libcalibval.so.1", "lib")
