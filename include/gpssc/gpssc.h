/* What a C or C++ function can ask of the simulation that calls it. gpssc finds this header itself:
 * write #include <gpssc.h>.
 *
 * A name is spelt as in the model, in any letter case: "Size", or "3" for number 3. Give it as a
 * literal where you can, since gpssc then checks it and compiles the access to a load or a store.
 */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* AC1. */
double gpss_clock(void);

/* A parameter of the active transaction. */
double gpss_parameter(const char *name);
void gpss_set_parameter(const char *name, double value);

double gpss_savevalue(const char *name);
void gpss_set_savevalue(const char *name, double value);

/* The next number of a random stream, from 0 up to but not including 1. */
double gpss_random(int stream);

/* Any expression of the model's dialect, such as "Q$Line+Rate". It must be a literal. */
double gpss_evaluate(const char *expression);

/* Stops the run with this message, as a fault of the model's own does. */
__attribute__((noreturn)) void gpss_fail(const char *message);

#ifdef __cplusplus
}
#endif
