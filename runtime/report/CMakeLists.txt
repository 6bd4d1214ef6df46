target_sources(gpsscRuntime PRIVATE
  Chains.cpp DataWriters.cpp Explanation.cpp Html.cpp Listing.cpp Plot.cpp Report.cpp RunPage.cpp
  Sheet.cpp TextWriter.cpp Timeline.cpp Waits.cpp Wording.cpp)
