#include "gpssc/compiler/driver/Driver.h"

int main(int argc, char **argv) { return gpssc::driver::run(argc, argv); }
