# The number of parallel jobs on a host, as the value of a parameter.
host: if host.jobsFollowCpus then "$machine_cpus" else host.jobs
