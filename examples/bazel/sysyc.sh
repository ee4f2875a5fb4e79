#!/bin/sh
exec sysyc "$@"
