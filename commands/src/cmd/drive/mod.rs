pub mod delegate;
