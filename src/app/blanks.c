#include "app/blanks.h"

typedef struct {
  guint count;
} KdBlanksPrivate;

static void init_list(GListModelInterface *list);

G_DEFINE_TYPE_WITH_CODE(KdBlanks, kd_blanks, G_TYPE_OBJECT,
                        G_ADD_PRIVATE(KdBlanks) G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_list))

static GType get_item_type(GListModel *list) {
  return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *list) {
  const KdBlanksPrivate *private = kd_blanks_get_instance_private(KD_BLANKS(list));
  return private->count;
}

static gpointer get_item(GListModel *list, guint position) {
  return position < get_n_items(list) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void init_list(GListModelInterface *list) {
  list->get_item_type = get_item_type;
  list->get_n_items = get_n_items;
  list->get_item = get_item;
}

void kd_blanks_splice(KdBlanks *self, guint position, guint removed, guint added) {
  KdBlanksPrivate *private = kd_blanks_get_instance_private(self);
  private->count = private->count - removed + added;
  if (removed || added)
    g_list_model_items_changed(G_LIST_MODEL(self), position, removed, added);
}

KdBlanks *kd_blanks_new(guint count) {
  KdBlanks *self = g_object_new(KD_TYPE_BLANKS, NULL);
  kd_blanks_splice(self, 0, 0, count);
  return self;
}

static void kd_blanks_class_init(KdBlanksClass *class) {}

static void kd_blanks_init(KdBlanks *self) {}
