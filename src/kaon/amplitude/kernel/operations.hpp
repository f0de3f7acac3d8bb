#pragma once

#include "kaon/amplitude/kernel/product_operations.hpp"
#include "kaon/amplitude/kernel/rotation_operations.hpp"
#include "kaon/amplitude/kernel/source_operations.hpp"
#include "kaon/amplitude/kernel/square_operations.hpp"
#include "kaon/amplitude/kernel/store_operations.hpp"
#include "kaon/amplitude/kernel/vertex_operations.hpp"
