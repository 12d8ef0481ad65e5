#include "tuner/pool.h"

#include <glib/gi18n.h>

#include "base/error.h"

/* A runner on this machine is started again when it is lost, but not for ever. */
enum { MOST_RESTARTS_WITHOUT_RESULT = 3 };
/* Once may be chance; a kernel that was running when two runners died is killing them. */
enum { LOSSES_TO_BLAME = 2 };

typedef struct {
  KdStation *station;
  gboolean admitted;  /* its device is known to match */
  KdTrial *recording; /* the reference, while this runner records it */
} Member;

struct KdPool {
  const KdStationOptions *options;
  KdNoticeFunc notice;
  gpointer data;
  GPtrArray *members;
  GQueue waiting; /* trials that no runner has */
  GQueue blamed;
  KdOpened *opened;
  KdVariant *reference;
  guint restarts;
  gboolean keeps_to_one_runner;
};

static void member_free(Member *member) {
  g_clear_pointer(&member->recording, kd_trial_free);
  kd_station_free(member->station);
  g_free(member);
}

static gboolean add_member(KdPool *pool, const char *command, GError **error) {
  KdStation *station = kd_station_start(command, pool->options, error);
  if (!station)
    return FALSE;
  Member *member = g_new0(Member, 1);
  member->station = station;
  g_ptr_array_add(pool->members, member);
  return TRUE;
}

KdPool *kd_pool_new(const char *const *commands, const KdStationOptions *options,
                    KdNoticeFunc notice, gpointer data, GError **error) {
  g_autoptr(KdPool) pool = g_new0(KdPool, 1);
  pool->options = options;
  pool->notice = notice;
  pool->data = data;
  pool->members = g_ptr_array_new_with_free_func((GDestroyNotify)member_free);
  if (!commands && !add_member(pool, NULL, error))
    return NULL;
  for (; commands && *commands; commands++)
    if (!add_member(pool, *commands, error))
      return NULL;
  return g_steal_pointer(&pool);
}

void kd_pool_free(KdPool *pool) {
  g_ptr_array_unref(pool->members);
  g_queue_clear(&pool->waiting);
  g_queue_clear(&pool->blamed);
  g_clear_pointer(&pool->opened, kd_opened_free);
  g_clear_pointer(&pool->reference, kd_variant_free);
  g_free(pool);
}

const KdOpened *kd_pool_get_opened(const KdPool *pool) {
  return pool->opened;
}

static void start_recording(const KdPool *pool, Member *member) {
  static const KdSampling no_samples = {0};
  member->recording = kd_trial_new(NULL, 0, kd_variant_copy(pool->reference));
  member->recording->check = KD_CHECK_RECORD;
  member->recording->sampling = &no_samples;
  kd_station_submit(member->station, member->recording);
}

void kd_pool_set_reference(KdPool *pool, const KdTrial *trial) {
  pool->reference = kd_variant_copy(trial->variant);
  for (guint i = 0; i < pool->members->len; i++) {
    Member *member = pool->members->pdata[i];
    if (member->admitted && member->station != trial->station)
      start_recording(pool, member);
  }
}

static KdStation *find_roomiest(const KdPool *pool) {
  KdStation *roomiest = NULL;
  guint most = 0;
  for (guint i = 0; i < pool->members->len; i++) {
    const Member *member = pool->members->pdata[i];
    guint room = member->admitted && !member->recording ? kd_station_get_room(member->station) : 0;
    if (room > most) {
      most = room;
      roomiest = member->station;
    }
  }
  return roomiest;
}

static KdStation *find_first_ready(const KdPool *pool) {
  for (guint i = 0; i < pool->members->len; i++) {
    const Member *member = pool->members->pdata[i];
    if (member->admitted && !member->recording)
      return member->station;
  }
  return NULL;
}

static KdStation *choose_station(const KdPool *pool, const KdTrial *trial) {
  if (pool->keeps_to_one_runner)
    return find_first_ready(pool);
  return trial->station ? trial->station : find_roomiest(pool);
}

void kd_pool_keep_to_one_runner(KdPool *pool) {
  pool->keeps_to_one_runner = TRUE;
  /* Those still starting up could otherwise come first later on. */
  for (guint i = pool->members->len; i-- > 0;) {
    const Member *member = pool->members->pdata[i];
    if ((!member->admitted || member->recording) && find_first_ready(pool))
      g_ptr_array_remove_index(pool->members, i);
  }
}

gboolean kd_pool_has_room(const KdPool *pool) {
  return pool->waiting.length == 0 && find_roomiest(pool);
}

void kd_pool_submit(KdPool *pool, KdTrial *trial) {
  KdStation *station = choose_station(pool, trial);
  if (station)
    kd_station_submit(station, trial);
  else
    g_queue_push_tail(&pool->waiting, trial);
}

void kd_pool_withdraw(KdPool *pool, KdTrial *trial) {
  g_queue_remove(&pool->waiting, trial);
  g_queue_remove(&pool->blamed, trial);
  if (trial->station)
    kd_station_release(trial->station, trial);
}

static gboolean admit(KdPool *pool, Member *member, GError **error) {
  const KdOpened *opened = kd_station_get_opened(member->station);
  if (member->admitted || !opened)
    return TRUE;
  if (!pool->opened)
    pool->opened = kd_opened_copy(opened);
  if (!g_str_equal(opened->device->name, pool->opened->device->name))
    return kd_fail(error, KD_ERROR_DEVICE,
                   _("A runner is left out: times on its %s cannot be ranked with those on %s."),
                   opened->device->name, pool->opened->device->name);
  if (!g_str_equal(opened->toolchain, pool->opened->toolchain))
    return kd_fail(error, KD_ERROR_DEVICE,
                   _("A runner is left out: its compiler, driver or environment differs from the "
                     "first runner’s."));
  member->admitted = TRUE;
  if (pool->reference)
    start_recording(pool, member);
  return TRUE;
}

/* FALSE if the member can do no more. */
static gboolean advance_member(KdPool *pool, Member *member, KdTrial **finished, GError **error) {
  if (!admit(pool, member, error))
    return FALSE;
  KdTrial *trial = kd_station_advance(member->station);
  if (trial && trial == member->recording) {
    g_autoptr(KdTrial) recorded = g_steal_pointer(&member->recording);
    const KdReport *report = kd_trial_get_report(recorded);
    if (report->status != KD_STATUS_CORRECT)
      return kd_fail(error, KD_ERROR_DEVICE, _("The baseline failed on a runner: %s"),
                     report->message);
    /* Waiting trials can go to it now. */
    g_main_context_wakeup(g_main_context_get_thread_default());
  } else if (trial) {
    *finished = trial;
    pool->restarts = 0;
  } else if (kd_station_get_error(member->station)) {
    g_propagate_error(error, g_error_copy(kd_station_get_error(member->station)));
    return FALSE;
  }
  return TRUE;
}

static void blame(KdPool *pool, KdTrial *trial) {
  g_clear_pointer(&trial->measured, kd_report_free);
  trial->measured = kd_report_new();
  trial->measured->status = KD_STATUS_RUNTIME;
  trial->measured->message = g_strdup("The runner was killed each time this configuration ran.");
  g_queue_push_tail(&pool->blamed, trial);
  pool->restarts = 0;
}

/* Takes `cause`. */
static gboolean drop_member(KdPool *pool, Member *member, GError *cause, GError **error) {
  g_autoptr(GError) owned = cause;
  gboolean is_local = !kd_station_get_command(member->station);
  g_clear_pointer(&member->recording, kd_trial_free);
  for (KdTrial *trial; (trial = kd_station_take_unfinished(member->station));) {
    if (is_local && trial->runners_lost >= LOSSES_TO_BLAME)
      blame(pool, trial);
    else
      g_queue_push_tail(&pool->waiting, trial);
  }
  g_ptr_array_remove(pool->members, member);

  if (is_local && pool->opened && g_error_matches(cause, KD_ERROR, KD_ERROR_RUNNER) &&
      pool->restarts++ < MOST_RESTARTS_WITHOUT_RESULT)
    return add_member(pool, NULL, error);
  if (pool->members->len == 0 || g_error_matches(cause, KD_ERROR, KD_ERROR_INPUT)) {
    g_propagate_error(error, g_steal_pointer(&owned));
    return FALSE;
  }
  pool->notice(cause->message, pool->data);
  return TRUE;
}

gboolean kd_pool_advance(KdPool *pool, KdTrial **finished, GError **error) {
  for (KdStation *station;
       pool->waiting.length && (station = choose_station(pool, g_queue_peek_head(&pool->waiting)));)
    kd_station_submit(station, g_queue_pop_head(&pool->waiting));

  *finished = g_queue_pop_head(&pool->blamed);
  for (guint i = 0; !*finished && i < pool->members->len; i++) {
    Member *member = pool->members->pdata[i];
    GError *cause = NULL;
    if (!advance_member(pool, member, finished, &cause))
      return drop_member(pool, member, cause, error) && kd_pool_advance(pool, finished, error);
  }
  return TRUE;
}
