/* The models of baseline.c in SystemC, with method processes, which are its fastest kind.
 * Usage: systemc_models MODEL UNTIL */
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <cstdio>
#include <deque>
#include <functional>
#include <random>
#include <string>
#include <systemc>

namespace {

using namespace sc_core;
using Destination = std::function<void(double)>;

std::mt19937_64 generator;
long observed;
double total;

double now() { return sc_time_stamp().to_seconds(); }

void observe(double stamp) { observed++, total += now() - stamp; }

/* Holds one job at a time, for an exponential time. */
struct Server {
    sc_event done;
    std::deque<double> stamps;
    std::exponential_distribution<double> service;
    Destination onward;

    Server(double mean, Destination next) : service(1 / mean), onward(std::move(next)) {
        sc_spawn_options options;
        options.spawn_method();
        options.dont_initialize();
        options.set_sensitivity(&done);
        sc_spawn([this] { finish(); }, nullptr, &options);
    }

    void join(double stamp) {
        stamps.push_back(stamp);
        if (stamps.size() == 1) done.notify(service(generator), SC_SEC);
    }

    void finish() {
        double stamp = stamps.front();
        stamps.pop_front();
        if (!stamps.empty()) done.notify(service(generator), SC_SEC);
        onward(stamp);
    }
};

std::deque<Server> &servers = *new std::deque<Server>; /* SystemC's processes outlive main */

void series(size_t stations, double load) {
    servers.emplace_back(1 / load, [](double) { servers[0].join(0), servers[1].join(now()); });
    for (size_t i = 1; i < stations; i++) servers.emplace_back(1, [i](double stamp) { servers[i + 1].join(stamp); });
    servers.emplace_back(1, observe);
    servers[0].join(0);
}

void central() {
    enum { CPU, DISK1, DISK2 };
    static std::vector<size_t> idle;
    servers.emplace_back(0.05, [](double stamp) {
        double choice = std::generate_canonical<double, 53>(generator);
        if (choice < 0.9) return servers[choice < 0.5 ? DISK1 : DISK2].join(stamp);
        observe(stamp);
        servers[idle.back()].join(0);
        idle.pop_back();
    });
    for (double mean : {0.08, 0.1}) servers.emplace_back(mean, [](double stamp) { servers[CPU].join(stamp); });
    for (size_t i = 3; i < 23; i++)
        servers.emplace_back(5, [i](double) { idle.push_back(i), servers[CPU].join(now()); }).join(0);
}

void hold() {
    for (size_t i = 0; i < 100000; i++)
        servers.emplace_back(1, [i](double stamp) { observe(stamp), servers[i].join(now()); }).join(0);
}

} // namespace

int sc_main(int count, char **words) {
    if (count != 3) return 2;
    std::string model = words[1];
    sc_set_time_resolution(1, SC_NS);
    if (model == "central") central();
    else if (model == "hold") hold();
    else series(model == "mm1" ? 1 : 10, model == "mm1" ? 0.9 : 0.8);
    sc_start(std::stod(words[2]), SC_SEC);
    std::printf("%ld %.6f\n", observed, total / static_cast<double>(observed));
    return 0;
}
