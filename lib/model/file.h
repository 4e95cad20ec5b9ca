/* What the reader and the writer of saved models share. docs/model-file.md gives the format. */
#ifndef CV_MODEL_FILE_H
#define CV_MODEL_FILE_H

#define CV_MODEL_FILE_KIND "model"
#define CV_MODEL_FILE_FORMAT 1

#define CV_COEFFICIENTS_FIELD(cause) ((cause) == 0 ? "coefficients" : "competing_coefficients")
#define CV_BASELINE_FIELD(cause) ((cause) == 0 ? "baseline" : "competing_baseline")

#endif
