"""Why a run is failing: signs point to suspects, and trial runs settle which it is."""
