/* What the drawings for Graphviz share. */
#ifndef SK_MODEL_EXPORT_DOT_H
#define SK_MODEL_EXPORT_DOT_H

#include "model/export/export.h"

/* Ends a node's line with its shape, and a label of `before` and `text`. */
void sk_dot_label(sk_text *out, const char *before, const char *text, const char *shape);

/* The whole graph of a model of gates whose listings all share their steps. */
sk_status sk_draw_circuit(const sk_export *to);

#endif
