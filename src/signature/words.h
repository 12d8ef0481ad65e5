#pragma once

/* What the words of a declaration mean in C, C++, CUDA and OpenCL. */

#include "signature/tokens.h"

/* A word such as __attribute__, whose brackets hold no parameters. */
gboolean kd_word_is_attribute(const KdToken *token);
/* A word that changes neither the size nor the kind of a type. */
gboolean kd_word_is_qualifier(const KdToken *token, KdLanguage language);
KdAddressSpace kd_word_address_space(const KdToken *token, KdLanguage language);

/* The keywords that combine into a type, as in "unsigned long int". */
typedef guint KdKeywords;
/* 0 if it is none of them. */
KdKeywords kd_word_keyword(const KdToken *token);
/* Each of these two sets the parameter's element, lanes and size if they are known. */
void kd_keywords_describe(KdKeywords keywords, KdSignatureParameter *parameter);
gboolean kd_word_describe(const char *word, KdLanguage language, KdSignatureParameter *parameter);
