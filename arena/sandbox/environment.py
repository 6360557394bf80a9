"""The environment variables that every bot gets, in either sandbox."""

# Numerical libraries start a thread for each of the host's cores, and die at the limit on processes.
_THREAD_POOLS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "RAYON_NUM_THREADS",
    "TOKIO_WORKER_THREADS",
    "ORT_INTRA_OP_NUM_THREADS",
    "ORT_INTER_OP_NUM_THREADS",
)

BOT_ENVIRONMENT = {
    **dict.fromkeys(_THREAD_POOLS, "1"),
    # Where a library starts OpenMP threads all the same, as LightGBM does, idle ones would spin on the bot's clock.
    "OMP_WAIT_POLICY": "PASSIVE",
    # Or gRPC starts its threads again in each child of a fork, which hangs the bot at the limit on processes.
    "GRPC_ENABLE_FORK_SUPPORT": "0",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    # Sets of strings then keep their order, so the same seed gives the same moves.
    "PYTHONHASHSEED": "0",
}
