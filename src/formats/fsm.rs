//! The `.fsm` files of FSMlib and fsmlib-cpp.
