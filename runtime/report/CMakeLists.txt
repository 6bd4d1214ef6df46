target_sources(gpsscRuntime PRIVATE DataWriters.cpp Explanation.cpp Listing.cpp Report.cpp TextWriter.cpp)
