target_sources(gpsscRuntime PRIVATE
  Files.cpp Options.cpp PlainRun.cpp Plan.cpp Script.cpp Statistics.cpp Summary.cpp Sweep.cpp Tally.cpp)

# What shows a run or a study to the user.
target_sources(gpsscRuntime PRIVATE Inspectors.cpp)
