// Emscripten gives a program an environment of its own, and the tests need Node's.
Module.preRun = [() => Object.assign(ENV, process.env)];
