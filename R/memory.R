# How much memory a job may plan for, and whether the machine can spare it.

memory_budget <- function() {
  bytes <- getOption("hclustkit.memory", 2e9)
  if (!is_number(bytes) || bytes <= 0) {
    abort("argument", "The option `hclustkit.memory` must be one positive number of bytes.")
  }
  bytes
}

# Memory that R has yet to collect is not counted as free, so collect it before refusing.
can_spare <- function(bytes) {
  if (!ps::ps_is_supported() || bytes <= spare_bytes()) {
    return(TRUE)
  }
  gc()
  bytes <= spare_bytes()
}

spare_bytes <- function(system = Sys.info()[["sysname"]], root = "/") {
  memory <- ps::ps_system_memory()$avail
  if (system != "Linux") {
    # On macOS and Windows, swap grows for as long as the disk has room.
    return(memory + ps::ps_system_swap()$free + ps::ps_disk_usage(root)$available)
  }
  room <- cgroup_room(root)
  min(
    min(memory, room[["memory"]]) + min(ps::ps_system_swap()$free, room[["swap"]]), room[["both"]]
  )
}

# The bytes of memory, of swap and of both that this process's control groups have left. A limit on
# any enclosing group binds, and a container sees its own group at the top. Cached files count as
# free, since the kernel drops them before it kills.
cgroup_room <- function(root) {
  lines <- function(...) {
    if (file.access(file.path(...), 4L) == 0L) readLines(file.path(...), warn = FALSE)
  }
  room <- c(memory = Inf, swap = Inf, both = Inf)
  for (entry in grep(
    "^[0-9]+:(|.*\\bmemory\\b[^:]*):", lines(root, "proc/self/cgroup"),
    value = TRUE
  )) {
    unified <- startsWith(entry, "0::")
    parts <- strsplit(sub("^[^:]*:[^:]*:", "", entry), "/", fixed = TRUE)[[1L]]
    top <- file.path(root, if (unified) "sys/fs/cgroup" else "sys/fs/cgroup/memory")
    for (group in Reduce(file.path, parts[nzchar(parts)], top, accumulate = TRUE)) {
      # A file may be absent, or say "max".
      number <- function(text, absent) {
        c(as.double(grep("^[0-9]+$", text, value = TRUE)), absent)[1L]
      }
      left <- function(limit, usage) {
        number(lines(group, limit), Inf) - number(lines(group, usage), 0)
      }
      pattern <- paste0(if (!unified) "total_", "(in)?active_file ")
      cache <- grep(paste0("^", pattern), lines(group, "memory.stat"), value = TRUE)
      cache <- sum(as.double(sub(".* ", "", cache)))
      room <- pmin(room, if (unified) {
        c(
          left("memory.max", "memory.current") + cache,
          left("memory.swap.max", "memory.swap.current"), Inf
        )
      } else {
        cache + c(
          left("memory.limit_in_bytes", "memory.usage_in_bytes"), Inf,
          left("memory.memsw.limit_in_bytes", "memory.memsw.usage_in_bytes")
        )
      })
    }
  }
  room
}
