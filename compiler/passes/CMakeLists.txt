add_stage(Passes . NEEDS gpsscIR
          SOURCES BindEntities.cpp BindVariables.cpp DropLookups.cpp DropYields.cpp
                  FuseTransitions.cpp MergeCounters.cpp PlaceEvents.cpp ProveFacts.cpp
                  RemoveDeadCode.cpp)
