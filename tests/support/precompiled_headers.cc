// The source file of the target that precompiles the headers for all tests.
