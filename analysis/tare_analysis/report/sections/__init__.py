"""The sections of the page below its table. Each module builds one."""
