/* The learner of a host's own model. learner.h describes the functions. */
#ifndef CV_MODEL_HOST_H
#define CV_MODEL_HOST_H

#include "model/learner.h"
#include "model/model.h"

calibval_status cv_host_create(cv_work *work, const cv_host *host, const cv_options *options,
                               cv_learner *learner);
calibval_status cv_host_train(cv_work *work, const cv_learner *learner, const cv_weights *weights,
                              int32_t count, cv_trained *trained);
calibval_status cv_host_predict(cv_work *work, const cv_learner *learner, cv_trained *trained,
                                int32_t count, const cv_row_list *lists,
                                cv_predictions *predictions);
void cv_host_release(const cv_learner *learner, cv_trained *trained, int32_t count);

#endif
