target_sources(gpsscRuntime PRIVATE
  Files.cpp Options.cpp PlainRun.cpp Plan.cpp Script.cpp Statistics.cpp Summary.cpp Sweep.cpp Tally.cpp)
