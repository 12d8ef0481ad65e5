#pragma once

#include "protocol/channel.h"

/* Answers LIST_DEVICES with a worker for each back end, so that a driver which crashes or hangs
 * hides no devices but its own. */
typedef struct KdListing KdListing;

/* `folder` and `tuner` must outlive it. */
KdListing *kd_listing_new(const char *folder, KdChannel *tuner);
void kd_listing_free(KdListing *listing);

/* `request` may be NULL. */
void kd_listing_ask(KdListing *listing, guint id, const KdListRequest *request);
