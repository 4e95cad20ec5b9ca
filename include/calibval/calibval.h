/* libcalibval: validation of clinical prediction models. This header brings the whole API. */
#ifndef CALIBVAL_CALIBVAL_H
#define CALIBVAL_CALIBVAL_H

#include <calibval/arrow.h>
#include <calibval/calibration.h>
#include <calibval/dataset.h>
#include <calibval/decision.h>
#include <calibval/discrimination.h>
#include <calibval/model.h>
#include <calibval/monitor.h>
#include <calibval/options.h>
#include <calibval/overall.h>
#include <calibval/report.h>
#include <calibval/result.h>
#include <calibval/status.h>
#include <calibval/validator.h>

#endif
