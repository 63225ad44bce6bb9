/* The text of a model as a tree. Part of <lanfold.h>. */
#ifndef LANFOLD_SYNTAX_H
#define LANFOLD_SYNTAX_H
#endif
